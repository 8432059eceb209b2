import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('galleries', '0001_initial'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Weighing',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='projects.project')),
                ('prior', models.JSONField()),
                ('newcomer', models.JSONField()),
                ('voters', models.JSONField()),
                ('submissions', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.BooleanField()),
                ('comment', models.TextField(blank=True, max_length=1000)),
                ('message_id', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('withdrawn_at', models.DateTimeField(null=True)),
                ('image', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='galleries.image')),
                ('tag', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='projects.tag')),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('purpose', models.CharField(choices=[('work', 'Work'), ('practice', 'Practice'), ('gold', 'Gold'), ('audit', 'Audit'), ('barred', 'Barred')], default='work', max_length=10)),
                ('imported', models.BooleanField(default=False)),
                ('surplus', models.BooleanField(default=False)),
                ('superseded', models.DateTimeField(null=True)),
                ('shown', models.JSONField(default=dict)),
                ('odds', models.JSONField(default=dict)),
                ('active_ms', models.PositiveIntegerField(default=0)),
                ('newest_tag_id', models.BigIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('image', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='galleries.image')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='submissions', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Sweep',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('message_id', models.UUIDField(null=True)),
                ('active_ms', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('value', models.BooleanField(null=True)),
                ('source', models.CharField(choices=[('picture', 'Picture'), ('rbm', 'Rbm'), ('local', 'Local'), ('frequency', 'Frequency'), ('accepted', 'Accepted'), ('typed', 'Typed'), ('copied', 'Copied'), ('changed', 'Changed'), ('swept', 'Swept'), ('range', 'Range'), ('api', 'Api'), ('imported', 'Imported')], max_length=10)),
                ('message_id', models.UUIDField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('image', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='galleries.image')),
                ('tag', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='answers', to='projects.tag')),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('submission', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='answers', to='annotations.submission')),
                ('sweep', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='answers', to='annotations.sweep')),
            ],
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('comment', models.TextField(max_length=1000)),
                ('message_id', models.UUIDField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('resolved_at', models.DateTimeField(db_index=True, null=True)),
                ('reply', models.TextField(blank=True, max_length=1000)),
                ('image', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='flags', to='galleries.image')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('image', 'user', 'message_id'), name='flagged_once')],
            },
        ),
        migrations.CreateModel(
            name='Restriction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('standing', models.CharField(choices=[('active', 'Active'), ('paused', 'Paused'), ('excluded', 'Excluded')], max_length=10)),
                ('reason', models.CharField(blank=True, max_length=200)),
                ('changed_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_standing_each')],
            },
        ),
        migrations.CreateModel(
            name='ResultingTag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('present', models.BooleanField(null=True)),
                ('confidence', models.FloatField()),
                ('disputed', models.BooleanField()),
                ('image', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='results', to='galleries.image')),
                ('tag', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='results', to='projects.tag')),
            ],
            options={
                'indexes': [models.Index(fields=['tag', 'present', 'image', 'confidence'], name='results_by_tag'), models.Index(condition=models.Q(('present', True)), fields=['confidence', 'image', 'present'], name='yeses_by_confidence'), models.Index(condition=models.Q(('disputed', True)), fields=['image', 'tag'], name='disputes')],
                'constraints': [models.UniqueConstraint(fields=('image', 'tag'), name='one_result_a_tag')],
            },
        ),
        migrations.CreateModel(
            name='Credit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('submitted', models.PositiveIntegerField(default=0)),
                ('surplus', models.PositiveIntegerField(default=0)),
                ('active_ms', models.BigIntegerField(default=0)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_credit_each')],
            },
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['project', 'user', 'purpose', 'id', 'surplus', 'active_ms'], name='work_by_person'),
        ),
        migrations.AddConstraint(
            model_name='submission',
            constraint=models.UniqueConstraint(fields=('image', 'user'), name='one_submission_each'),
        ),
        migrations.AddConstraint(
            model_name='sweep',
            constraint=models.UniqueConstraint(fields=('project', 'user', 'message_id'), name='swept_once'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['image', 'user'], name='annotations_image_i_b8bd88_idx'),
        ),
    ]
